"""Which requests a report covers."""

from __future__ import annotations

from typing import Optional

from msgspec import Struct

from ctxcore.audit.names import Own


class Period(Struct):
    since: Optional[Own]
    until: Optional[Own]
