"""Builds a source, and launches its kernel k on two buffers of 128 words, in groups of 32."""

import cl


def launch(source):
    words = cl.buffer(cl.words([(i + 1) * 2654435761 % 2**32 for i in range(128)]))
    table = cl.buffer(cl.words(range(1, 129)))
    cl.launch(cl.kernel(cl.build(source), "k"), 128, words, table, local=32)
    return cl.read(words, 128)


if __name__ == "__main__":
    cl.main(globals())
