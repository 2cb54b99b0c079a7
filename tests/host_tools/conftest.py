from tests.host_tools.browser import page, tab

__all__ = ["page", "tab"]
