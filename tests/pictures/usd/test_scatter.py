"""test_scatter.py SIDE FILE writes ten thousand point instances of a hill that has SIDE by SIDE faces."""
import math
import sys

from pxr import Usd, UsdGeom

side = int(sys.argv[1])
row = side + 1
stage = Usd.Stage.CreateNew(sys.argv[2])
scatter = UsdGeom.PointInstancer.Define(stage, "/Scatter")
hill = UsdGeom.Mesh.Define(stage, "/Scatter/Hill")
hill.CreateSubdivisionSchemeAttr("none")
hill.CreatePointsAttr([(x / side, y / side, math.sin(math.pi * x / side) * math.sin(math.pi * y / side))
                       for y in range(row) for x in range(row)])
hill.CreateFaceVertexCountsAttr([4] * side * side)
hill.CreateFaceVertexIndicesAttr([y * row + x + step for y in range(side) for x in range(side)
                                  for step in (0, 1, row + 1, row)])
scatter.CreatePrototypesRel().AddTarget(hill.GetPath())
scatter.CreateProtoIndicesAttr([0] * 10000)
scatter.CreatePositionsAttr([(i % 100, i // 100, 0) for i in range(10000)])
stage.Save()
