"""Read back what somics wrote: a folder, and the data in a page."""

import base64
import json
import re
from pathlib import Path

import numpy as np


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def data_of(html):
    return json.loads(re.search('id="data">([^<]*)', html)[1])


def array_of(encoded):
    return np.frombuffer(base64.b64decode(encoded["base64"]), encoded["dtype"])
