"""Values that are alternatives to each other.

A line is `family/kind (words that go without saying): members`. For one subject, members of a kind exclude each other.
Members of a family can serve side by side, as Postgres and Redis do, and so can those of a kind marked `+`.
`=` joins a member's spellings. One with a capital letter is an ordinary word when it is written without.
"""

ALTERNATIVES = """
js packages/any (dependency manager install): npm, pnpm, yarn, bun
python packages/any (dependency manager install environment): pip, poetry, uv, pipenv, pdm, conda, hatch, pip-tools, rye
jvm packages/any (dependency manager build): maven, gradle, sbt, bazel
apple packages/any (dependency manager): cocoapods, carthage, swiftpm=spm=swift package manager
data/sql (database data primary): postgres=postgresql=pg, mysql, mariadb, sqlite, oracle, sql server=mssql, cockroachdb, tidb
data/document (database data): mongodb=mongo, dynamodb, couchdb, firestore, cassandra
data/cache (cache): redis, memcached, valkey
data/search (search): elasticsearch, opensearch, solr, meilisearch, typesense, algolia
data/warehouse (warehouse data): snowflake, bigquery, redshift, clickhouse, databricks, duckdb
data/objects (storage object): s3, gcs, minio, r2, oss, azure blob
data/queue (queue): rabbitmq, kafka, sqs, nats, pulsar, rocketmq, activemq
jobs/runner (queue task background): celery, rq, dramatiq, sidekiq, resque, bullmq
jobs/flows (orchestration): airflow, dagster, prefect, Temporal
orm/any (orm database access): prisma, drizzle, typeorm, sequelize, sqlalchemy, peewee, hibernate, mybatis, jpa, gorm, knex
schema/any (migration database): alembic, flyway, liquibase
tests/js (test unit): jest, vitest, mocha, jasmine, ava, karma
tests/python (test unit): pytest, unittest, nose
tests/other (test unit): rspec, minitest, junit, testng
tests/browser (test e2e browser): cypress, playwright, selenium, puppeteer, webdriverio
ci/any (ci build): jenkins, circleci=circle ci, travis=travis ci, github actions, gitlab ci, buildkite, teamcity, Drone, azure pipelines
bundler/any (bundle build): webpack, vite, rollup, parcel, esbuild, rspack, turbopack, gulp, create react app=cra
checks/format+ (format): black, yapf, autopep8, prettier, dprint
checks/lint+ (lint): flake8, pylint, ruff, eslint, tslint, biome, oxlint
checks/types+ (type check checker): mypy, pyright
ui/view (frontend ui): react, vue=vue.js, angular, svelte, solidjs, ember, jquery
ui/site (frontend): next.js=nextjs, nuxt, remix, gatsby, astro, sveltekit, hugo, jekyll
ui/mobile (): flutter, react native, ionic, xamarin
state/any (state manage): redux=redux toolkit, zustand, mobx, recoil, jotai, vuex, pinia
css/any+ (css style): tailwind=tailwind css, bootstrap, sass=scss, styled-components, css modules, Emotion
components/any (ui component): material ui=mui, ant design=antd, element ui, element plus, chakra, shadcn
server/any (backend web): django, flask, fastapi, express, fastify, koa, nestjs, hono, rails, spring boot=Spring, laravel, gin
proxy/any (proxy reverse web): nginx, Apache, caddy, traefik, haproxy, envoy
http/any (http client): axios, Fetch, httpx, aiohttp
dates/any (date): moment.js=Moment, dayjs=day.js, date-fns, luxon
hosting/cloud (cloud deploy): aws, gcp=google cloud, azure, 阿里云, 腾讯云, 华为云, digitalocean, hetzner, linode
hosting/platform (deploy): heroku, fly.io, vercel, netlify, Render, Railway, cloudflare pages, github pages, cloud run
hosting/compute+ (deploy): kubernetes=k8s, ecs, eks, gke, ec2, nomad, docker swarm, docker compose, fargate, Lambda
containers/any (container): docker, podman
infrastructure/any (infrastructure): terraform, pulumi, cloudformation, opentofu, cdk
forge/any (source): github, gitlab, bitbucket, gitea, gitee
vcs/any (control): git, svn=subversion, mercurial, perforce
work/issues (issue task): jira, Linear, trello, asana, youtrack, github issues, clickup, 禅道, tapd
work/documents (documentation wiki): confluence, Notion, google docs, 语雀, 飞书文档
work/chat (chat communication): Slack, discord, microsoft teams=Teams, mattermost, 钉钉, 飞书, 企业微信
work/calls (video call): Zoom, google meet, 腾讯会议
work/design (design): figma, Sketch
manual/any (documentation): sphinx, mkdocs, docusaurus, vitepress
watching/errors (error report monitor): sentry, rollbar, bugsnag
watching/metrics+ (monitor metric): datadog, new relic, prometheus, grafana, splunk, cloudwatch, zabbix, loki
watching/paging (alert page): pagerduty, opsgenie
mail/any (email): sendgrid, mailgun, postmark, ses=amazon ses, Resend
payments/any+ (payment): stripe, paypal, braintree, adyen, paddle, 支付宝, 微信支付
identity/any (authentication): auth0, okta, keycloak, cognito, Clerk
secrets/any (secret): Vault=hashicorp vault, aws secrets manager=secrets manager, doppler, 1password, sops
hash/any (hash algorithm): bcrypt, argon2=argon2id, scrypt, pbkdf2, md5, sha-1=sha1, sha-256=sha256
signature/any (algorithm sign): hs256, rs256, es256
protocol/any+ (protocol api): REST=restful, graphql, grpc, soap, trpc, websocket=websockets
data format/any+ (format): json, yaml, toml, xml, csv, protobuf, parquet, avro, ini, pdf
language/any+ (language): python, javascript=js, typescript=ts, Go=golang, rust, java, kotlin, swift, ruby, php, c#, c++, scala, elixir, objective-c
runtime/any+ (runtime): Node=node.js=nodejs, deno, jdk
tongue/any (language): english=英文=英语, chinese=中文, german, french, spanish, japanese=日文=日语, portuguese, korean
system/any+ (os): linux, macos=mac, Windows, ubuntu, debian, alpine, centos, fedora, ios, android
browser/any+ (browser): chrome, firefox, safari, Edge, internet explorer=ie
editor/any (editor): vim, neovim, emacs, vs code=vscode, helix, zed, Cursor, intellij=intellij idea, pycharm, sublime=sublime text, webstorm
shell/any (shell): bash, zsh, fish, powershell, nushell
license/any (license): mit, apache 2.0=apache-2.0, gpl=gplv3=gpl-3.0, agpl=agpl-3.0, bsd, mpl, lgpl
zone/any (timezone): utc, local time=本地时间, gmt, cet, cest, pst, pdt, est, edt, jst, ist, 北京时间
encoding/any (encoding): utf-8=utf8, utf-16, gbk, latin-1
currency/any (currency): usd, eur, gbp, cny=人民币
case/any (name case): snake_case=下划线, camelcase=驼峰=小驼峰, pascalcase=大驼峰, kebab-case
indent/any (indent): tabs=tab=制表符, spaces=空格
quotes/any (string): single quotes=单引号, double quotes=双引号
line ends/any (line ending): lf, crlf
merging/any (merge): squash=squashing=squashed=squash-merge=squash-merged, rebase=rebasing=rebased, merge commits=merge commit
shade/any (theme): dark=深色=暗色, light=浅色=亮色
switch/any (): enabled=enable=turned on=switched on=active=activated=开启=启用=打开=开着, disabled=disable=turned off=switched off=off=inactive=deactivated=paused=关闭=禁用=关掉=关了=关着
rank/any (): junior=初级, senior=高级, intern=实习
timing/any (): synchronous=synchronously=sync=同步, asynchronous=asynchronously=async=异步
layout/any (): monorepo=单仓, polyrepo=separate repositories=separate repos=多仓
build/any (architecture): monolith=单体, microservices=微服务
day part/any (): morning=mornings, afternoon=afternoons, evening=evenings
measures/any (unit): metric units=celsius=公制, imperial units=fahrenheit=英制
registry/any (): eureka, nacos, consul, zookeeper, etcd
reach/any (): public=公开, private=私有
effort/any (): manual=manually=by hand=手动=人工, automatic=automatically=automated=自动
detail/any (): concise=brief=terse=short=简洁=简短=简要, detailed=verbose=详细
weekday/any (): monday=mondays=周一=星期一, tuesday=tuesdays=周二=星期二, wednesday=wednesdays=周三=星期三, thursday=thursdays=周四=星期四, friday=fridays=周五=星期五, saturday=saturdays=周六=星期六, sunday=sundays=周日=星期日=星期天
"""  # noqa: E501

# Each unit with what it measures and its size, so that 60 seconds are 1 minute.
UNITS = {
    "ms, millisecond/s, 毫秒": ("duration", 0.001),
    "s, sec/s, second/s, 秒, 秒钟": ("duration", 1),
    "m, min/s, minute/s, 分钟": ("duration", 60),
    "h, hr/s, hour/s, 小时, 个小时": ("duration", 3600),
    "d, day/s, business day/s, 天, 个工作日": ("duration", 86400),
    "week/s, 周, 个星期": ("duration", 7 * 86400),
    "month/s, 个月": ("duration", 30 * 86400),
    "year/s, 年": ("duration", 365 * 86400),
    "kb, kib": ("size", 1 << 10),
    "mb, mib, mi": ("size", 1 << 20),
    "gb, gib, gi, g": ("size", 1 << 30),
    "tb, tib": ("size", 1 << 40),
    "%, percent": ("share", 1),
    "k, 千": ("count", 1000),
    "万": ("count", 10000),
    "time/s, x, 次, 个, 条, 台, 位, 名, 人, 份, 行, char/s, character/s, column/s, 字符, 个字符, px": ("count", 1),
    "元, 美元, dollar/s, euro/s": ("money", 1),
}

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
CHINESE_DIGITS = "零一二三四五六七八九"
MONTHS = "january february march april may june july august september october november december"

# How often, in seconds.
FREQUENCIES = {
    "hourly, every hour, once an hour, 每小时": 3600,
    "daily, nightly, every day, every night, once a day, 每天, 每日, 每晚": 86400,
    "weekly, every week, once a week, 每周": 7 * 86400,
    "biweekly, fortnightly, every other week, 双周, 隔周": 14 * 86400,
    "monthly, every month, once a month, 每月, 每个月": 30 * 86400,
    "quarterly, every quarter, 每季度": 90 * 86400,
    "yearly, annually, every year, 每年": 365 * 86400,
}
