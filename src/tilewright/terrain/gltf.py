"""A field and its objects as binary glTF 2.0."""

import json
import math
import struct
from typing import Any

import numpy as np

from tilewright.errors import NOWHERE
from tilewright.kernel.terrain import Floats, Triangles
from tilewright.terrain.field import HeightField
from tilewright.terrain.mesh import ground_mesh
from tilewright.terrain.models import model_of, normals_of
from tilewright.terrain.palettes import Palette, palette_for
from tilewright.terrain.pieces import Piece

_FLOAT, _ARRAY_BUFFER = 5126, 34962
_TRIANGLE_BYTES = 3 * 3 * 3 * 4  # Corners, attributes, components, bytes.
_MATTE = {"name": "matte", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 1}}


def to_glb(field: HeightField, palette: Palette | None = None) -> bytes:
    """A `.glb` file: a node for the ground and one for each object, coloured by vertex.

    A tile is one unit across. glTF's z axis points at the viewer, so z changes sign.
    """
    triangles = 2 * math.prod(field.size) + 6 * sum(field.size)
    field.limits.check("file_bytes", triangles * _TRIANGLE_BYTES, NOWHERE, "the mesh's size")
    ground = ground_mesh(field._known_altitudes(), palette or palette_for(field))
    kinds = sorted({piece.kind for piece in field.objects})
    data = _Data()
    meshes = [data.mesh("ground", ground.triangles, ground.colours)]
    meshes += [data.mesh(kind.label, *model_of(kind)) for kind in kinds]
    nodes = [{"name": "ground", "mesh": 0}]
    nodes += [_node(piece, 1 + kinds.index(piece.kind)) for piece in field.objects]
    document = {
        "asset": {"version": "2.0", "generator": "tilewright"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [_MATTE],
        "accessors": data.accessors,
        "bufferViews": data.views,
        "buffers": [{"byteLength": len(data.buffer)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    chunks = _chunk(b"JSON", text + b" " * (-len(text) % 4)) + _chunk(b"BIN\0", data.buffer)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class _Data:
    """The binary chunk, and the index to it."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def mesh(self, name: str, triangles: Triangles, colours: Floats) -> dict[str, Any]:
        mirrored = triangles[:, ::-1] * np.array([1, 1, -1], np.float32)  # Fronts stay outside.
        attributes = {
            "POSITION": self._accessor(mirrored.reshape(-1, 3)),
            "NORMAL": self._accessor(normals_of(mirrored).repeat(3, axis=0)),
            "COLOR_0": self._accessor(_linear(colours / 255).repeat(3, axis=0)),
        }
        return {"name": name, "primitives": [{"attributes": attributes, "material": 0}]}

    def _accessor(self, vectors: Floats | Triangles) -> int:
        stored, index = vectors.astype("<f4"), len(self.accessors)
        extent = {"byteOffset": len(self.buffer), "byteLength": stored.nbytes}
        self.views.append({"buffer": 0, **extent, "target": _ARRAY_BUFFER})
        form = {"componentType": _FLOAT, "type": "VEC3", "count": len(stored)}
        bounds = {"min": stored.min(axis=0).tolist(), "max": stored.max(axis=0).tolist()}
        self.accessors.append({"bufferView": index, **form, **bounds})
        self.buffer += stored.tobytes()
        return index


def _node(piece: Piece, mesh: int) -> dict[str, Any]:
    half_turn = -piece.yaw * math.pi / 256
    return {
        "name": f"{piece.kind.label} {piece.slot}",
        "mesh": mesh,
        "translation": [piece.x + 0.5, piece.altitude, -piece.z - 0.5],
        "rotation": [0, math.sin(half_turn), 0, math.cos(half_turn)],
    }


def _linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _chunk(kind: bytes, body: bytes | bytearray) -> bytes:
    return struct.pack("<I4s", len(body), kind) + body
