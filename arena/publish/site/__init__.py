"""The results as a static web site. See docs/publishing.md."""

from arena.publish.site.build import Options, Published, publish_site

__all__ = ["Options", "Published", "publish_site"]
