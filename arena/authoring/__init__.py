"""For those who write bots: templates, checking, handing in and reports."""
