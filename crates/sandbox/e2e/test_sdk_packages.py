"""Our SDKs have what the published ones have, offer what the plugin adds, and ask for our plugin."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from eks_sandbox import sdks
from eks_sandbox.parts import part
from harness import PATIENCE, PLUGIN, Step

HERE = Path(__file__).parent
# Outputs whose enums have gained members.
WIDER_OUTPUTS = ["eks.types.output.AccessEntry.type", "eks.types.output.ClusterNodeGroupOptions.operatingSystem"]


def printed(*command, **variables):
    return json.loads(subprocess.check_output(command, env=os.environ | variables, timeout=PATIENCE))


def python_names(*folders):
    search_path = os.pathsep.join(map(str, [*folders, part("python-sdks")]))
    return set(printed(sys.executable, HERE / "sdk_comparison/names.py", PYTHONPATH=search_path))


def test_typescript_has_every_published_name_and_signature():
    published = part("node-sdks") / "node_modules"
    report = printed("node", HERE / "sdk_comparison/compare.js", published, sdks.NODEJS.packages(), NODE_PATH=published)
    reached = {
        "eks.Cluster.provider",
        "eks.getRoleProvider",
        "eks.types.input.TaintArgs.effect",
        "eks.AmiType.AL2Arm64",
    }
    assert reached <= set(report.pop("compared"))
    assert report == {"missing": [], "incompatible": WIDER_OUTPUTS, "undescribed": []}


def test_python_has_every_published_name_and_parameter():
    published, ours = python_names(), python_names(sdks.PYTHON.packages())
    assert {"pulumi_eks.Cluster.get_kubeconfig(role_arn)", "pulumi_eks.outputs.CoreData.vpc_id"} <= published
    assert published - ours == set()
    components = {token.replace("eks:index:", "pulumi_eks.") for token in printed(PLUGIN, "--schema")["resources"]}
    assert components <= ours
    assert not components <= published


def test_language_hosts_are_told_our_plugin():
    """A host reads these files to choose the plugins to install. Python's looks in the distribution's own folder."""
    wanted = {"resource": True, "name": "eks", "version": printed(PLUGIN, "--schema")["version"]}
    manifest = json.loads((sdks.NODEJS.packages() / "@pulumi/eks/package.json").read_text())
    assert (manifest["name"], manifest["pulumi"]) == ("pulumi-eks-rs", wanted)
    [distribution] = sdks.PYTHON.packages().glob("*.dist-info")
    assert distribution.name == f"pulumi_eks_rs-{wanted['version']}.dist-info"
    assert json.loads((distribution.with_name("pulumi_eks_rs") / "pulumi-plugin.json").read_text()) == wanted


def planned_inputs(result, name):
    steps = [event["resourcePreEvent"]["metadata"] for event in result.events if "resourcePreEvent" in event]
    [inputs] = [step["new"]["inputs"] for step in steps if step["urn"].endswith(f"::{name}")]
    return inputs


@pytest.mark.parametrize("language", ["typescript", "python"])
def test_new_inputs_and_components_need_no_cast(sandbox, language):
    stack = sandbox.project(HERE / f"programs/sdk-forms-{language}", {"eks:edition": "2027"})
    stack.use_our_sdks()
    stack.type_check()
    preview = stack.preview()
    assert {
        Step("create", "eks:index:Karpenter", "karpenter"),
        Step("create", "eks:index:Kubeconfig", "ops"),
        Step("create", "eks:index:PodIdentity", "cart"),
    } <= set(preview.steps)
    tags = [planned_inputs(preview, step.name) for step in preview.steps if step.type == "aws:ec2/tag:Tag"]
    assert ("team", "data") in [(tag["key"], tag["value"]) for tag in tags]

    if language == "typescript":
        [warning] = preview.warnings
        assert "`region` has no effect" in warning
        assert planned_inputs(preview, "by-arn-nodeSecurityGroup")["tags"]["kubernetes.io/cluster/shared"] == "owned"
        assert planned_inputs(preview, "by-arn-eksClusterIngressRule")["securityGroupId"] == "sg-0123456789abcdef0"
    else:
        assert preview.warnings == []
