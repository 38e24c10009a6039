"""The results as a static web site. See docs/publishing.md."""

from arena.publish.site.build import Options, Published, Site, build_site, publish_site

__all__ = ["Options", "Published", "Site", "build_site", "publish_site"]
