import sys

import pytest


@pytest.fixture(scope="session")
def context():
    moderngl = pytest.importorskip("moderngl", reason="the gpu extra is not installed")
    settings = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(330, standalone=True, **settings)
    except Exception as error:
        pytest.skip(f"no OpenGL 3.3 context: {error}")


@pytest.fixture(scope="session")
def renderer_of(context):
    """By texture limit. They are shared, because compiling shaders is the slow part."""
    from tilewright.draw.gpu import GpuRenderer

    made = {}

    def renderer(limit):
        if limit not in made:
            made[limit] = GpuRenderer(context, max_texture_side=limit)
        return made[limit]

    return renderer


@pytest.fixture
def current(context):
    with context:
        yield context
        assert context.error == "GL_NO_ERROR"


@pytest.fixture
def gpu(current, renderer_of):
    return renderer_of(None)


@pytest.fixture
def small_gpu(current, renderer_of):
    """No texture is more than 64 pixels on a side."""
    return renderer_of(64)


@pytest.fixture(params=["quads", "index", "search"])
def method(request, context, monkeypatch):
    """Draw every grid that can be drawn this way so, whatever it costs."""

    def choose(allowed, *costs):
        return request.param if request.param in allowed else allowed[0]

    monkeypatch.setattr("tilewright.draw.gpu.passes.cheapest", choose)
