"""Games between a member and bots, in the browser.

`host` plays them all, a thread to each, in one process of its own with no need of Django. `room`
is the web process's end of it. A view only leaves an order there, or reads the latest `Look`.
"""
