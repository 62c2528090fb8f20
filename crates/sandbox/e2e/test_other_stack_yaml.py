"""A YAML stack exports `core` with every resource in it emptied."""

from test_other_stack import expect_managed_nodes_can_join


def test_the_core_of_a_yaml_stack_is_enough(sandbox):
    platform = """
        resources:
          main: { type: "eks:Cluster", properties: { skipDefaultNodeGroup: true } }
        outputs:
          core: ${main.core}
    """
    sandbox.program(platform, {"eks:edition": "2027"}, name="platform").up()
    team = """
        resources:
          platform: { type: "pulumi:pulumi:StackReference", properties: { name: organization/platform/sandbox } }
          web: { type: "eks:ManagedNodeGroup", properties: { cluster: '${platform.outputs["core"]}' } }
    """
    assert sandbox.program(team, {"eks:edition": "2027"}).up().warnings == []
    expect_managed_nodes_can_join(sandbox, "web")
