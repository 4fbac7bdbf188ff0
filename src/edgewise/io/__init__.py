"""Images, folders, box files, tables and model files."""
