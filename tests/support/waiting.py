import time


def until(condition, seconds=15, pause=time.sleep):
    """Wait for a condition to be true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        pause(0.03)
    return value
