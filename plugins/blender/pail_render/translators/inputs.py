"""The nodes that start a graph."""
from ..graph import COLOR, FLOAT, Node, Outputs, translator


@translator("VALUE")
def value(node: Node) -> Outputs:
    return {"Value": node.parameter(FLOAT, node.blender.outputs[0].default_value)}


@translator("RGB")
def rgb(node: Node) -> Outputs:
    return {"Color": node.parameter(COLOR, node.blender.outputs[0].default_value)}
