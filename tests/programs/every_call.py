"""Makes the kinds of record that a window lacks: calls, callbacks, threads and printed text.

traces/format-4-calls.cltrace was recorded from it.
"""

import api
import printing

api.enqueue_in_callback()
printing.steps()
