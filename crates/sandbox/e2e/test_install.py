"""`pulumi-eks install` decides which plugin the real engine starts."""

import shutil

from harness import CLI

PROGRAM = """\
    # The cluster of the shop.
    resources:
      main: { type: eks:Cluster, properties: { authenticationMode: API, skipDefaultNodeGroup: true } }
"""


def test_the_engine_uses_the_installed_plugin_and_no_other(sandbox):
    stack = sandbox.program(PROGRAM)
    file = stack.folder / "Pulumi.yaml"
    original = file.read_bytes()
    stack.run("git", "init")
    stack.run(CLI, "status", fails=True)

    stack.run(CLI, "install")
    stack.run(CLI, "status")
    assert ".pulumi-eks" not in stack.run("git", "status", "--porcelain", "--untracked-files=all").stdout

    # As on a colleague's machine, where Pulumi's cache has an eks plugin that it must not fall back to.
    shutil.rmtree(stack.folder / ".pulumi-eks")
    assert "no folder at path" in stack.preview(fails=True).output
    assert "pulumi-eks install" in stack.run(CLI, "status", fails=True).stdout

    sandbox.use_plugin(None)
    stack.run(CLI, "install")
    stack.up()
    assert sandbox.cluster()["accessConfig"]["authenticationMode"] == "API"

    stack.run(CLI, "uninstall")
    assert file.read_bytes() == original
    assert not (stack.folder / ".pulumi-eks").exists()
    stack.preview(fails=True)
