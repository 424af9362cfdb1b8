"""`python -m report DIR` rebuilds the page from the results stored there."""

import sys
from pathlib import Path

from lecture_audit.verdicts import Unusable
from report.page import write_page

try:
    print(write_page(Path(sys.argv[1])))
except Unusable as error:
    print(f"lecture-audit: {error}", file=sys.stderr)
    sys.exit(2)
