"""Installs a version of Python from conda-forge. It runs under the image's own Python, which may be as old as 3.10."""

import asyncio
import sys

import rattler  # type: ignore[import-not-found]


async def fetch(version: str, folder: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"], [f"python {version}.*"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
