"""The health check of the app and the sample agent: `is_ready.py URL [CA_FILE]`."""

import ssl
import sys
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

if __name__ == "__main__":
    url, *ca_file = sys.argv[1:]
    trust = ssl.create_default_context(cafile=ca_file[0] if ca_file else None)
    build_opener(ProxyHandler({}), HTTPSHandler(context=trust)).open(url, timeout=5).close()
