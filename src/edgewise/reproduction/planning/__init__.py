"""What the rules need to know before any job runs. Only the Snakefile imports this."""

from edgewise.runtime.fingerprint import PACKAGE

# A wheel carries its own copy of the workflow.
ROOT = PACKAGE / "packaged" if (PACKAGE / "packaged").is_dir() else PACKAGE.parents[1]
WORKFLOW = ROOT / "workflow"
