"""The results as a static web site. See docs/publishing.md."""

from arena.publish.site.build import Options, Published, Site, build_site, publish_site
from arena.publish.site.memory import SiteMemory

__all__ = ["Options", "Published", "Site", "SiteMemory", "build_site", "publish_site"]
