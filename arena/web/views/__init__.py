"""The views, one file for each group of pages. `urls.py` lists them."""
