"""Palace's part of the site: the table that the viewer draws, and what the pages say of it."""
