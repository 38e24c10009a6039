"""The results as a static web site. See docs/publishing.md."""

from arena.publish.site.build import Options, Site, publish_site
from arena.publish.site.stats import SiteMemory

__all__ = ["Options", "Site", "SiteMemory", "publish_site"]
