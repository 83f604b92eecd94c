"""Audits logs on Apache Spark: spark-submit audit.py LOGS RESULTS [flags of `answerable step`]

Spark only sorts lines and pipes them through `answerable step`, which each executor must have.
"""
import base64
import os
import shlex
import sys
from itertools import chain

from pyspark import SparkContext, StorageLevel

logs, results, *flags = sys.argv[1:]
spark = SparkContext(appName="answerable")
command = os.environ.get("ANSWERABLE", "answerable")
partitions = int(spark.getConf().get("spark.answerable.partitions", str(2 * spark.defaultParallelism)))


def step(name, lines, context=()):
    piped = lines.mapPartitions(lambda own: chain(context, own))
    return piped.pipe(f"{command} step {name} {shlex.join(flags)}", checkCode=True)


def pairs(lines):
    return lines.map(lambda line: tuple(line.split("\t", 1)))


def by_key(lines):
    return pairs(lines).repartitionAndSortWithinPartitions(partitions).map("\t".join)


def kept(lines):
    return lines.persist(StorageLevel.DISK_ONLY)


def of(kinds, lines):
    return lines.filter(lambda line: line[0] in kinds)


if logs.startswith("@"):
    # A list of paths that every executor can open.
    files = spark.textFile(logs[1:], partitions)
else:
    files = spark.binaryFiles(logs, partitions).map(lambda f: f"{f[0]}\t{base64.b64encode(f[1]).decode()}")

read = kept(step("read", files))
context = of("c", read).distinct().collect()
linked = step("link", by_key(of("p", read)), context)

links = kept(step("join", by_key(linked)))
while True:
    links = kept(step("spread", by_key(of("p", links))))
    if of("x", links).count() == 0:
        break

clusters = by_key(step("gather", by_key(of("p", read).union(links))))
context = context + step("survey", clusters, context).distinct().collect()
judged = kept(step("judge", clusters, context))
pairs(judged.union(of("f", read))).sortByKey(numPartitions=partitions).map("\t".join).saveAsTextFile(results)
