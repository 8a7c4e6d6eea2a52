#!/usr/bin/env python3
"""Prints what the AWS provider plans beyond its schema: `src/eval/providers/aws.tsv`.

Each resource type is planned with only what it requires, and nothing is applied. `terraform init`
must find the provider, and AWS_ENDPOINT_URL must name a moto server.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = Any

PROVIDER = "registry.terraform.io/hashicorp/aws"
# It converts to any type, and no validation looks at it.
UNKNOWN = "${jsondecode(terraform_data.unknown.id)}"
BLOCKS_PER_PLAN = 300
SECONDS_PER_PLAN = 90
MOST_REPAIRS = 4
# What a provider says when one of several arguments or blocks is needed.
NEEDED = re.compile(
    r"one of\s+`([\w.]+)|Block\s+(\S+)\s+must\s+have|(?:out\s+of|be\s+configured:)\s+\[([^,]+?)(?:,|\]\s)"
)
# `attributes.tsv` has their rows.
OF_EVERY_TYPE = {"region", "tags_all"}
# Its plan never ends.
NEVER_PLANNED = {"aws_dx_gateway_association_proposal"}
# Their plans fail unless these are known.
KNOWN: dict[str, Json] = {
    "aws_kinesis_firehose_delivery_stream": {
        "destination": "extended_s3",
        "extended_s3_configuration": [{"role_arn": UNKNOWN, "bucket_arn": UNKNOWN}],
    },
    "aws_kinesis_stream": {"shard_count": 1},
    "aws_lambda_function": {"handler": "a", "runtime": "python3.12"},
    "aws_alb_target_group": {"port": 80, "protocol": "HTTP", "vpc_id": "vpc-1"},
    "aws_lb_target_group": {"port": 80, "protocol": "HTTP", "vpc_id": "vpc-1"},
}


@dataclass
class Probe:
    type: str
    schema: Json
    # The optional arguments and blocks to write, each as `a.b`.
    wanted: set[str] = field(default_factory=set)
    repairs: int = 0

    def body(self, block: Json, prefix: str = "") -> Json:
        def is_wanted(name: str) -> bool:
            return any(f"{it}.".startswith(f"{prefix}{name}.") for it in self.wanted)

        attributes = block.get("attributes", {}).items()
        body = {name: UNKNOWN for name, it in attributes if it.get("required") or is_wanted(name)}
        for name, nested in block.get("block_types", {}).items():
            if count := max(nested.get("min_items", 0), is_wanted(name)):
                body[name] = [self.body(nested["block"], f"{prefix}{name}.")] * count
        return body if prefix else body | KNOWN.get(self.type, {})

    def repair(self, error: str) -> bool:
        needed = {re.sub(r"\.\d+|\[\d+\]", "", "".join(it)) for it in NEEDED.findall(error)}
        is_news = bool(needed - self.wanted) and self.repairs < MOST_REPAIRS
        self.wanted |= needed
        self.repairs += 1
        return is_news


def terraform(*arguments: str) -> subprocess.CompletedProcess[str]:
    """A type whose plan waits for an operation that moto lacks is interrupted, and so gets an error."""
    command = ["timeout", "--foreground", "--signal=INT", str(SECONDS_PER_PLAN), "terraform", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def write(probes: list[Probe]) -> None:
    """Each probe is on a line of its own, so that an error's line tells whose it is."""
    lines = [json.dumps({it.type: {f"p{at}": it.body(it.schema)}}) + "," for at, it in enumerate(probes)]
    last = '{"terraform_data": {"unknown": {}}}]}'
    Path("main.tf.json").write_text("\n".join(['{"provider": {"aws": {}}, "resource": [', *lines, last]))


def plan(probes: list[Probe]) -> Iterator[tuple[Probe, Json]]:
    """Those that the provider accepts, each with what its plan does not know."""
    while probes:
        write(probes)
        planned = terraform("plan", "-json", "-out=plan")
        if planned.returncode == 0:
            for change in json.loads(terraform("show", "-json", "plan").stdout)["resource_changes"]:
                if change["type"] != "terraform_data":
                    yield probes[int(change["name"][1:])], change["change"]["after_unknown"]
            return
        errors: dict[int, str] = defaultdict(str)
        for event in map(json.loads, planned.stdout.splitlines()):
            error = event.get("diagnostic", {})
            if error.get("severity") == "error" and "range" in error:
                errors[error["range"]["start"]["line"] - 2] += f"{error['summary']} {error['detail']}\n"
        # A provider that has crashed blames every block that it was working on.
        if not errors or "Stack trace" in planned.stdout + planned.stderr:
            half = len(probes) // 2
            yield from (*plan(probes[:half]), *plan(probes[half:])) if half else ()
            return
        probes = [it for at, it in enumerate(probes) if at not in errors or it.repair(errors[at])]


def observations(block: Json, body: Json, unknown: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, attribute in block.get("attributes", {}).items():
        if attribute.get("computed") and name not in body and not unknown.get(name) and name not in OF_EVERY_TYPE:
            yield prefix + name, "planned"
    for name, nested in block.get("block_types", {}).items():
        inside = unknown.get(name)
        if name not in body:
            if inside is True or not prefix and name != "timeouts":
                yield prefix + name, "apply" if inside is True else "planned"
        elif inside and inside is not True:
            first = inside[0] if isinstance(inside, list) else inside
            yield from observations(nested["block"], body[name][0], first, f"{prefix}{name}.")


def main() -> None:
    if "AWS_ENDPOINT_URL" not in os.environ:
        sys.exit("AWS_ENDPOINT_URL must name a moto server")
    write([])
    terraform("init").check_returncode()
    schemas = json.loads(terraform("providers", "schema", "-json").stdout)["provider_schemas"]
    version = json.loads(terraform("version", "-json").stdout)["provider_selections"][PROVIDER]
    types = schemas[PROVIDER]["resource_schemas"]
    probes = [Probe(name, it["block"]) for name, it in types.items() if name not in NEVER_PLANNED]
    rows: dict[tuple[str, str], list[str]] = defaultdict(list)
    left = set(types)
    for start in range(0, len(probes), BLOCKS_PER_PLAN):
        for probe, unknown in plan(probes[start : start + BLOCKS_PER_PLAN]):
            left.remove(probe.type)
            for path, verdict in observations(probe.schema, probe.body(probe.schema), unknown):
                rows[probe.type, verdict].append(path)
    print(f"{len(left)} of {len(types)} types are not measured:", *sorted(left), file=sys.stderr)
    print("type\tattributes\tunset\tsource")
    for (name, verdict), paths in sorted(rows.items()):
        print(name, " ".join(sorted(paths)), verdict, version, sep="\t")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
