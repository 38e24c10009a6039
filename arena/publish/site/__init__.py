"""The results as a static web site. See docs/publishing.md."""

from arena.publish.site.build import Options, Site, publish_site

__all__ = ["Options", "Site", "publish_site"]
