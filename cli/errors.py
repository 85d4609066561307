class CommandError(Exception):
    """Something that the operator can put right. It is printed as it is, with no traceback."""
