"""Programs whose host works on memory while commands are under way. Each returns its outputs."""

import cl


def blocking():
    memory = cl.buffer(64)
    view = cl.mapped(memory, cl.MAP_INVALIDATE, 16)
    view[:] = range(16)
    cl.enqueue("UnmapMemObject", memory, view)
    return [cl.read(memory, 16), list(cl.mapped(memory, cl.MAP_READ, 16))]


cl.main(globals())
