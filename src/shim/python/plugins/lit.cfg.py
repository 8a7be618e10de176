"""A suite without tests, which lit loads before it runs any."""

import os
import sys

sys.path.append(os.path.dirname(__file__))
import hth_lit_events

hth_lit_events.attach()
