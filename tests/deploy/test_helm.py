import subprocess
import tomllib
from pathlib import PurePosixPath

import pytest
import yaml

from tests.support.compose import ROOT
from tests.support.programs import require

CHART = ROOT / "deploy/helm/frontdesk"
REQUIRED = {
    "image.repository": "images.bank.example/frontdesk",
    "publicUrl": "https://chat.bank.example",
    "agent.address": "https://agent.bank.example",
    "keycloak.baseUrl": "https://id.bank.example",
    "secret.name": "frontdesk-secrets",
}
RETENTION = {"retention.enabled": "true", "retention.olderThan": "90d"}
INGRESS = {"ingress.enabled": "true", "ingress.tlsSecretName": "chat-tls"}


def helm(*arguments, values):
    settings = [f"--set={name}={value}" for name, value in (REQUIRED | values).items()]
    command = [require("helm"), *arguments, CHART, *settings]
    return subprocess.run(command, capture_output=True, text=True)


def render(values=None):
    result = helm("template", "chat", values=values or {})
    assert result.returncode == 0, result.stderr
    return {item["kind"]: item for item in yaml.safe_load_all(result.stdout) if item}


def pod(workload):
    spec = workload["spec"]
    return (spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec)["template"]


def container(workload):
    [only] = pod(workload)["spec"]["containers"]
    return only


def environment(workload):
    return {variable["name"]: variable["value"] for variable in container(workload)["env"]}


def mounted_at(workload, path):
    [name] = [m["name"] for m in container(workload)["volumeMounts"] if m["mountPath"] == path]
    [volume] = [volume for volume in pod(workload)["spec"]["volumes"] if volume["name"] == name]
    return volume


@pytest.mark.parametrize("values", [{}, RETENTION | INGRESS])
def test_the_chart_passes_helms_lint(values):
    result = helm("lint", "--strict", values=values)

    assert result.returncode == 0, result.stdout


def test_by_default_it_scales_and_keeps_a_budget_but_purges_and_exposes_nothing():
    assert render().keys() == {
        "Deployment",
        "Service",
        "HorizontalPodAutoscaler",
        "PodDisruptionBudget",
    }


@pytest.mark.parametrize("name", [*REQUIRED, "retention.olderThan"])
def test_a_missing_value_is_named(name):
    result = helm("template", "chat", values=RETENTION | {name: ""})

    assert result.returncode != 0
    assert f"{name} is required" in result.stderr


@pytest.mark.parametrize("kind", ["Deployment", "CronJob"])
def test_pods_are_not_root_and_can_write_only_to_tmp(kind):
    workload = render(RETENTION)[kind]

    assert pod(workload)["spec"]["securityContext"]["runAsNonRoot"]
    assert container(workload)["securityContext"]["readOnlyRootFilesystem"]
    assert "emptyDir" in mounted_at(workload, "/tmp")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "Deployment",
            {
                "FRONTDESK_DATABASE_URL_FILE": "uri",
                "FRONTDESK_SECRET_KEY_FILE": "secret-key",
                "OAUTH_KEYCLOAK_CLIENT_SECRET_FILE": "client-secret",
            },
        ),
        ("CronJob", {"FRONTDESK_DATABASE_URL_FILE": "uri"}),
    ],
)
def test_each_pod_gets_just_the_secrets_it_needs_as_files_of_your_secret(kind, expected):
    workload = render(RETENTION | {"secret.keys.databaseUrl": "uri"})[kind]
    secret = mounted_at(workload, "/secrets")["secret"]
    keys = {str(PurePosixPath("/secrets", item["path"])): item["key"] for item in secret["items"]}

    files = {name: path for name, path in environment(workload).items() if name.endswith("_FILE")}
    assert {name: keys[path] for name, path in files.items()} == expected
    assert len(keys) == len(expected)
    assert secret["secretName"] == "frontdesk-secrets"


def test_the_probes_ask_the_port_that_the_app_serves():
    app = container(render()["Deployment"])
    ports = {port["name"]: str(port["containerPort"]) for port in app["ports"]}

    assert app["command"][-2:] == ["--port", ports["http"]]
    assert app["startupProbe"]["httpGet"] == {"path": "/healthz", "port": "http"}
    assert app["livenessProbe"]["httpGet"] == {"path": "/healthz", "port": "http"}
    assert app["readinessProbe"]["httpGet"] == {"path": "/readyz", "port": "http"}


def test_a_pod_is_not_killed_before_its_turns_have_had_their_grace():
    deployment = render({"drain.delaySeconds": 7, "drain.graceSeconds": 120})["Deployment"]

    assert container(deployment)["lifecycle"]["preStop"]["exec"]["command"] == ["sleep", "7"]
    assert environment(deployment)["FRONTDESK_SHUTDOWN_GRACE_SECONDS"] == "120"
    assert pod(deployment)["spec"]["terminationGracePeriodSeconds"] > 127


def test_metrics_have_their_own_port_which_the_service_does_not_offer():
    chart = render({"metrics.port": 9100})

    assert environment(chart["Deployment"])["FRONTDESK_METRICS_PORT"] == "9100"
    assert {"name": "metrics", "containerPort": 9100} in container(chart["Deployment"])["ports"]
    assert [port["targetPort"] for port in chart["Service"]["spec"]["ports"]] == ["http"]


def test_an_upgrade_leaves_the_number_of_replicas_to_the_autoscaler():
    scaled, fixed = render(), render({"autoscaling.enabled": "false", "replicas": 3})

    target = scaled["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]
    assert target["name"] == scaled["Deployment"]["metadata"]["name"]
    assert "replicas" not in scaled["Deployment"]["spec"]
    assert fixed["Deployment"]["spec"]["replicas"] == 3
    assert "HorizontalPodAutoscaler" not in fixed


def test_retention_purges_in_pods_that_get_no_traffic():
    chart = render(RETENTION)
    selector = chart["Service"]["spec"]["selector"]

    assert (
        " ".join(container(chart["CronJob"])["command"]) == "frontdesk purge --older-than 90d --yes"
    )
    assert chart["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == selector
    assert selector.items() <= pod(chart["Deployment"])["metadata"]["labels"].items()
    assert not selector.items() <= pod(chart["CronJob"])["metadata"]["labels"].items()


def test_the_ingress_answers_for_the_public_url():
    ingress = render(INGRESS)["Ingress"]["spec"]

    assert ingress["rules"][0]["host"] == "chat.bank.example"
    assert ingress["tls"] == [{"hosts": ["chat.bank.example"], "secretName": "chat-tls"}]


def test_other_settings_and_their_files_can_be_added():
    deployment = render(
        {
            "extraEnv[0].name": "FRONTDESK_CA_FILE",
            "extraEnv[0].value": "/trust/ca.crt",
            "extraVolumes[0].name": "trust",
            "extraVolumes[0].configMap.name": "bank-ca",
            "extraVolumeMounts[0].name": "trust",
            "extraVolumeMounts[0].mountPath": "/trust",
        }
    )["Deployment"]

    assert environment(deployment)["FRONTDESK_CA_FILE"] == "/trust/ca.crt"
    assert mounted_at(deployment, "/trust")["configMap"] == {"name": "bank-ca"}


def test_the_default_image_is_this_version_of_the_project():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]

    assert container(render()["Deployment"])["image"].endswith(f"/frontdesk:{version}")
