"""The page, the docs and the OpenAPI document, with and without a path prefix."""

import re
from urllib.parse import urljoin

import pytest

from tests.api.support import one_row, problem, training


@pytest.fixture
def prefixed(sibling):
    return sibling(root_path="ml/v1/", admin_keys="k", headers={"Authorization": "Bearer k"})


@pytest.mark.parametrize("passed_on", ["/ml/v1", ""])
def test_a_prefix_works_whether_or_not_the_gateway_strips_it(prefixed, model, passed_on):
    assert prefixed.post(f"{passed_on}/predict", json=one_row(model)).status_code == 200
    accepted = prefixed.post(f"{passed_on}/train?wait=false", json=training("api-prefixed"))
    assert accepted.headers["Location"].startswith("/ml/v1/jobs/")
    created = prefixed.post(f"{passed_on}/train", json=training("api-prefixed"))
    assert created.headers["Location"].startswith("/ml/v1/models/api-prefixed@")
    assert prefixed.get(f"{passed_on}/openapi.json").json()["servers"] == [{"url": "/ml/v1"}]
    assert '"/ml/v1/openapi.json"' in prefixed.get(f"{passed_on}/docs").text


def test_a_prefix_changes_no_rule(prefixed):
    del prefixed.headers["Authorization"]
    assert prefixed.get("/ml/v1/health/ready").status_code == 200
    for path in ("/ml/v1/models", "/ml/v1/ml/v1/models", "/ml/v1x/health/ready"):
        problem(prefixed.get(path), 401)


def test_the_bare_prefix_leads_to_the_page(prefixed):
    assert prefixed.get("/ml/v1", follow_redirects=False).headers["Location"] == "/ml/v1/"


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_a_page_loads_everything_from_the_service(client, path):
    reply = client.get(path)
    assert reply.headers["Content-Security-Policy"].startswith("default-src 'self';")
    links = re.findall(r'(?:src|href|data-url)="([^"#]+)"', reply.text)
    assert links
    for link in links:
        url = urljoin(str(reply.url), link)
        assert url.startswith("http://localhost/") and client.get(url).status_code == 200


def test_the_document_says_whether_keys_are_needed(client, prefixed):
    assert "security" not in client.get("/openapi.json").json()
    document = prefixed.get("/openapi.json").json()
    assert document["security"] == [{"key": []}]
    assert document["paths"]["/health/live"]["get"]["security"] == []


def test_the_documents_examples_work_and_give_its_example_reply(client):
    paths = client.get("/openapi.json").json()["paths"]
    for path in ("/train", "/predict", "/evaluate", "/inspect", "/recalibrate"):
        operation = paths[path]["post"]
        examples = operation["requestBody"]["content"]["application/json"]["examples"]
        for name, example in examples.items():
            reply = client.post(path, json=example["value"])
            assert reply.is_success, reply.text
            content = operation["responses"][str(reply.status_code)]["content"]["application/json"]
            assert "$ref" in content["schema"]
            if path == "/predict":
                rounded = reply.json(parse_float=lambda text: round(float(text), 2))
                assert rounded == content["examples"][name]["value"]
