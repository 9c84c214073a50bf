"""Triages a cluster's logs on Apache Spark, and prints each record's count as JSON.

    spark-submit triage.py THROWSITE CATALOG 'hdfs:///logs/*.log.gz'

THROWSITE is a binary that the executors can run. Each log goes whole to one task, because a
split inside a file could part a trace from its message.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pyspark import SparkConf, SparkContext, SparkFiles

UNMATCHED = "unmatched"


def count_groups(binary: str, catalog: str, log: bytes) -> list[tuple[str, int]]:
    """Runs one log, compressed or not, through `triage --jsonl`."""
    command = [SparkFiles.get(binary), "--catalog", SparkFiles.get(catalog)]
    command += ["triage", "--jsonl", "--threads", "1"]
    with tempfile.TemporaryFile() as source:
        source.write(log)
        source.seek(0)
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE) as triage:
            counts = Counter(json.loads(line)["group"] or UNMATCHED for line in triage.stdout or [])
    if triage.returncode:
        raise subprocess.CalledProcessError(triage.returncode, command)
    return list(counts.items())


def main(binary: Path, catalog: Path, logs: str) -> None:
    conf = SparkConf().setAppName("throwsite triage")
    with SparkContext(conf=conf) as spark, tempfile.TemporaryDirectory() as folder:
        shipped = Path(shutil.copy(catalog, folder))
        shipped.chmod(0o444)
        spark.addFile(str(shipped))
        spark.addFile(str(binary))
        counts = (
            spark.binaryFiles(logs)
            .flatMap(lambda file: count_groups(binary.name, catalog.name, file[1]))
            .reduceByKey(lambda one, other: one + other)
            .collect()
        )
    print(json.dumps(dict(Counter(dict(counts)).most_common()), indent=2))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
