"""`make tools`: install the MicroPython interpreters in .tools, and Node.js if the machine has none."""

import asyncio
import os
import shutil
import subprocess
import sys

from .interpreters import NODE_FOLDER, UNIX_PROGRAM, WASM_PACKAGE, search_path

MICROPYTHON = "micropython=1.29"
WASM_MICROPYTHON = "@micropython/micropython-webassembly-pyscript@1.29.0-6"


def from_conda_forge(package, folder):
    """By micromamba where there is one, which knows the user's mirrors."""
    if shutil.which("micromamba"):
        options = ["--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, package], check=True)
        return
    import rattler

    async def install():
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(install())


def native_interpreter():
    from_conda_forge(MICROPYTHON, UNIX_PROGRAM.parents[1])


def wasm_interpreter():
    if not shutil.which("npm", path=search_path()):
        from_conda_forge("nodejs", NODE_FOLDER)
    command = ["npm", "install", "--silent", "--prefix", WASM_PACKAGE.parents[2], WASM_MICROPYTHON]
    subprocess.run(command, env=os.environ | {"PATH": search_path()}, check=True)


def main():
    failed = False
    for result, install in ((UNIX_PROGRAM, native_interpreter), (WASM_PACKAGE, wasm_interpreter)):
        try:
            if not result.exists():
                install()
        except Exception as error:  # rattler's errors share no other base
            print(f"{result} could not be installed, so its tests will skip: {error}", file=sys.stderr)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
