"""crawl_scrapy.py LIMIT URL: Scrapy, with what this job does not need turned off."""

import sys
from collections.abc import Iterator
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response

limit, start = int(sys.argv[1]), sys.argv[2]
folder = urljoin(start, ".")


class Site(Spider):  # type: ignore[misc]
    name = "site"
    start_urls = [start]
    seen = {start}

    def parse(self, response: Response) -> Iterator[Request]:
        if isinstance(response, HtmlResponse):
            references = response.selector.root.xpath("//a/@href", smart_strings=False)
            for path in {link.partition("#")[0] for link in references}:
                url = urljoin(response.url, path)
                if url.startswith(folder) and url not in self.seen:
                    self.seen.add(url)
                    yield Request(url, dont_filter=True)


process = CrawlerProcess({
    "CONCURRENT_REQUESTS": limit,
    "CONCURRENT_REQUESTS_PER_DOMAIN": limit,
    "COOKIES_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
})
process.crawl(Site)
process.start()
