"""The part of the site for any other game: its pictures, and what the pages say of it."""
