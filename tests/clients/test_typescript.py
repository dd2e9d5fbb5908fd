import subprocess

from django.core.management import call_command


def test_the_schema_generates_with_no_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")


def test_the_typescript_clients_own_tests_pass(typescript, environment):
    subprocess.run(["npm", "test"], cwd=typescript, env=environment, check=True)
