"""Write a model hub's image encoder as an ONNX file that states its input size and normalisation.

    python export_network.py timm/mobilenetv3_small_100.lamb_in1k mobilenet.onnx
    python export_network.py facebook/dinov2-small dinov2.onnx

It needs torch, timm, transformers and onnx, but not edgewise.
"""

import argparse
import json

import onnx
import torch

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("name", help="a model on huggingface.co, for timm or transformers")
parser.add_argument("output")
parser.add_argument("--size", type=int, default=224, help="the input's side in pixels")
arguments = parser.parse_args()


class Pooled(torch.nn.Module):
    """A transformers model that gives just one vector an image."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pixels):
        return self.model(pixel_values=pixels).pooler_output.flatten(1)


if arguments.name.startswith("timm/"):
    import timm

    network = timm.create_model(f"hf-hub:{arguments.name}", pretrained=True, num_classes=0)
    mean, std = network.pretrained_cfg["mean"], network.pretrained_cfg["std"]
else:
    from transformers import AutoImageProcessor, AutoModel

    network = Pooled(AutoModel.from_pretrained(arguments.name))
    processor = AutoImageProcessor.from_pretrained(arguments.name)
    mean, std = processor.image_mean, processor.image_std

example = torch.rand(1, 3, arguments.size, arguments.size)
torch.onnx.export(network.eval(), (example,), arguments.output, dynamo=False)
exported = onnx.load(arguments.output)
onnx.helper.set_model_props(exported, {"mean": json.dumps(mean), "std": json.dumps(std)})
onnx.save(exported, arguments.output)
