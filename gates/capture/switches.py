"""How Chromium is started: for equal pixels, and for as little work as a page allows."""

import shutil
from pathlib import Path

DISABLED_FEATURES = (
    # A repeated switch replaces Playwright's own list, so what matters of that list is here too.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying"),
    *("Translate", "AimEnabled", "PreconnectToSearch", "AutofillServerCommunication"),
    # Each of these would build a new frame or process for every navigation.
    *("RenderDocument", "ProactivelySwapBrowsingInstance", "BackForwardCache", "SpareRendererForSitePerProcess"),
    *("IsolateSandboxedIframes", "OriginKeyedProcessesByDefault", "CrossOriginOpenerPolicy"),
    # A script compiled on another thread would start at a time that nothing reports.
    "ScriptStreaming",
    # A page that the gateway answers has no address, and would count as public.
    "LocalNetworkAccessChecks",
)
BLINK_SETTINGS = (
    # GIFs and SMIL stay at their first frame, and no image waits to be scrolled to.
    "imageAnimationPolicy=2",
    "lazyLoadEnabled=false",
    # Any part of the page can be pictured as it is. The protocol's captureBeyondViewport would lay the page out at
    # one pixel first, which fires media queries and moves scrollers.
    "mainFrameClipsContent=false",
    "dnsPrefetchingEnabled=false",
    # A desktop has a mouse, or `@media (hover: hover)` would never hold. These too replace Playwright's own.
    *("primaryHoverType=2", "availableHoverTypes=2", "primaryPointerType=4", "availablePointerTypes=4"),
)
V8_FLAGS = (
    # A page is gone before the middle compiler repays its work, and the next page runs the same libraries again.
    *("--no-maglev", "--no-flush-bytecode"),
    # The cores are busy anyway, and a tab would hoard the last hundred pages as garbage.
    *("--single-threaded-gc", "--heap-growing-percent=50"),
)
SWITCHES = (
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
    "--in-process-gpu",
    "--disable-gpu",
    # Frames of any origin stay in the page's process, where one session reaches them all.
    "--disable-site-isolation-trials",
    f"--blink-settings={','.join(BLINK_SETTINGS)}",
    # The same page gives the same pixels, however it was layered and in whatever order it was painted.
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-smooth-scrolling",
    "--disable-quic",
    f"--js-flags={' '.join(V8_FLAGS)}",
)
SHARED_MEMORY = Path("/dev/shm")
ENOUGH_SHARED_BYTES = 2_000_000_000


def has_shared_memory() -> bool:
    """Playwright has Chromium share its pictures through the disk, because a container has only 64 MB here."""
    return SHARED_MEMORY.is_dir() and shutil.disk_usage(SHARED_MEMORY).free > ENOUGH_SHARED_BYTES
