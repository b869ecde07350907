user: teo
timezone: America/Toronto
language: en
kinds:
  code:
    app: Code
    free_text: false
    seconds: 55
    frames: ["{} - Visual Studio Code", "● {} - Visual Studio Code"]
    forms: "{slug}.go - {place} | {slug}_test.go - {place} | {slug}.md - {place} | main.go - {place} | config.yaml - {place} | Untitled-{n} - {place}"
  term:
    app: kitty
    free_text: false
    seconds: 22
    frames: ["{}"]
    forms: "teo@tern: ~/src/{place} | git switch teo/{slug} | rg {slug} | git rebase -i HEAD~{n} | vim /tmp/{id}.json"
  pr:
    app: firefox
    seconds: 45
    url: https://git.example.com/freight/{place}/-/merge_requests/{number}
    frames: ["{} (!{number}) · Merge requests · GitLab — Mozilla Firefox"]
    forms: "Fix {topic} | Add tests for {topic} | Draft: {topic} | Address comments | Small cleanup | Revert {topic} change"
  ticket:
    app: firefox
    seconds: 30
    brief: true
    url: https://jira.example.com/browse/FR-{number}
    frames: ["[FR-{number}] {} - Jira — Mozilla Firefox"]
    forms: "Investigate {topic} | {topic} follow-up | Spike: {topic} | Customer report from {date}"
  web:
    app: firefox
    seconds: 30
    frames: ["{} — Mozilla Firefox"]
    forms: "{topic} at DuckDuckGo | {topic} best practice at DuckDuckGo | {topic} {topic} at DuckDuckGo | {topic} : r/AskReddit"
  chat:
    app: Slack
    seconds: 28
    brief: true
    frames: ["{} - Northfreight - Slack"]
    forms: "{person} (DM) | {first}, Mina Park (DM) | Huddle with {person} | backend (Channel)"
generic:
  - [6, kitty, 18, "teo@tern: ~"]
  - [3, kitty, 25, tmux]
  - [2, kitty, 15, git diff]
  - [6, Slack, 25, "{person} (DM) - Northfreight - Slack"]
  - [2, Slack, 15, "Threads - Northfreight - Slack"]
  - [3, firefox, 5, Mozilla Firefox]
  - [2, firefox, 20, "Inbox ({n}) - Northfreight Mail — Mozilla Firefox"]
  - [2, firefox, 60, "Claude — Mozilla Firefox"]
  - [1, zoom, 240, Zoom Meeting]
  - [1, DBeaver, 50, "DBeaver 25.3 - <staging> Script-{n}"]
  - [1, xdg-desktop-portal-gtk, 7, Open File]
behaviors:
  - {name: Meetings, match: [Zoom]}
  - {name: Slacking off, match: [Hacker News, YouTube]}
no_project:
  with: Mina Park | Gus Oyelaran | Raf Dumont
  about: split keyboard | bike tire pressure | ramen near me | pipewire crackling | RRSP deadline | neovim config | bouldering shoes | zig comptime | standing desk
  web: Hacker News | Lobsters | YouTube | CBC News | lichess.org | Time off - BambooHR | Postgres is enough - Hacker News | Environment Canada
  chat: random (Channel) | lunch (Channel) | general (Channel) | pets (Channel)
  term: sudo apt upgrade | htop | vim ~/.zshrc
projects:
  - name: Rate engine v2
    description: New quoting service to replace the PHP one
    match: [rates, quote]
    called: rates | pricing
    weight: 6
    in: rates | rates | monolith
    with: Mina Park | Anil Desai | Joanna Wren
    about: fuel surcharge | dimensional weight | accessorials | tariff cache | decimal rounding | lane lookup | shadow traffic | currency conversion | minimum charge | zone table
    code: quote.go - rates | Pricing.php - monolith | pricing.proto - protos | compare.py - scratch | handler.go - rates | store.go - rates
    term: go test ./... | make run | go tool pprof cpu.out
    pr: Port LTL discounts | Return a breakdown with each quote | Log mismatches against legacy
    ticket: Totals differ by one cent | Cutover plan | Liftgate fee charged twice
    web: decimal package - Go Packages | Pricing design - Confluence | Shadow diff - Grafana
    chat: proj-pricing (Channel)
    text: "--- FAIL: TestSurcharge/weekly_index want 41.20 got 41.19 | ok  freight/rates/internal/tariff 0.412s"
  - name: Postgres upgrade
    description: 13 to 17 with no downtime
    called: pg17 | postgres
    weight: 4
    days: [1, 14]
    in: infra | monolith
    with: Gus Oyelaran | Anil Desai
    about: logical replication | replica identity | pgbouncer pause | sequence sync | replication slot lag | query plan regression | collation version
    code: rds.tf - infra | switchover.sh - infra | runbook.md - infra
    term: psql -h db-green | terraform plan | ssh bastion | pgbench -c 16
    web: "PostgreSQL: Documentation: 17: Subscription | Databases - RDS Console | Performance Insights"
    ticket: Tables without a primary key | Rehearse on staging
    chat: infra (Channel) | db-migration (Channel)
    text: "ERROR: cannot update table because it does not have a replica identity"
  - name: On-call
    description: Pages and incident follow-ups
    match: [PagerDuty, incident, inc]
    called: incident | oncall
    weight: 2.5
    in: infra | monolith | tracking
    with: Gus Oyelaran | Raf Dumont | Mina Park
    about: OOMKilled | 502 from ingress | disk pressure | certificate expiry | queue backlog | alert threshold
    web: Incidents - PagerDuty | API overview - Grafana | Explore - Loki | Postmortem label printing outage - Confluence | Issues - Sentry
    term: k9s | kubectl logs -f | ssh bastion | kubectl rollout undo
    chat: alerts (Channel) | inc-{number} (Channel) | support-escalations (Channel)
    text: "FIRING HighErrorRate 5xx above 2% for 10m | Back-off restarting failed container"
  - name: Carrier webhooks
    description: Tracking events from carriers, push instead of polling
    match: [webhook]
    called: webhooks | carrier
    weight: 4
    in: tracking | tracking | monolith
    with: Joanna Wren | Raf Dumont
    about: HMAC signature | idempotency key | out of order events | EDI 214 | dead letter queue | status mapping | retry backoff | proof of delivery
    code: receiver.go - tracking | webhook.go - tracking | handler.go - tracking | delivered.json - tracking
    pr: Accept batched payloads | Stop polling Maplex | Webhook secret rotation
    ticket: Shipment stuck in transit | Onboard Borealis Express
    web: Track API - Maplex Developer Portal | Queues - SQS Console
    term: go test ./... | ngrok http 8080
    chat: integrations (Channel)
  - name: Faster CI
    called: ci
    weight: 2
    in: monolith | ci-templates | infra
    with: Gus Oyelaran | Sol Ferreira
    about: buildkit cache | flaky tests | test sharding | runner autoscaling | docker layer size | merge trains
    code: .gitlab-ci.yml - monolith | Dockerfile - monolith | runners.tf - infra
    web: Pipelines · GitLab | CI/CD YAML syntax reference | Cache storage backends - Docker Docs
    pr: Split phpunit four ways | Skip lint on docs
    term: docker build . | dive
  - name: Mentoring Sol
    description: Our co-op student, building the address book import
    called: import | Sol
    weight: 1.5
    in: monolith | portal
    with: Sol Ferreira
    about: CSV parsing | postal code validation | duplicate contacts | upload progress | midterm evaluation
    pr: Import addresses from a file | Show row errors
    web: Sol / Teo 1:1 - Google Docs | Co-op evaluation form
    code: ImportController.php - monolith | Upload.tsx - portal
    chat: Huddle with Sol Ferreira
  - name: SSO
    description: SAML and SCIM for enterprise customers
    match: [SSO, SAML]
    called: sso | saml
    weight: 5
    days: [12, 20]
    in: accounts | portal | monolith
    with: Anil Desai | Bea Lindqvist
    about: assertion clock skew | SCIM provisioning | IdP metadata | session lifetime | domain verification | just in time users | relay state
    code: saml.go - accounts | Login.tsx - portal | session.go - accounts | handler.go - accounts
    web: Okta Admin Console | RFC 7644 | Enterprise login RFC - Confluence | Microsoft Entra admin center
    ticket: Enforce SSO per organisation | Deactivate leavers
    pr: Add the ACS endpoint
    chat: proj-enterprise (Channel)
    text: "invalid response: audience restriction does not match entity ID"
  - name: SOC 2 evidence
    called: soc2 | audit
    weight: 1.8
    days: [8, 20]
    in: infra
    with: Bea Lindqvist | Gus Oyelaran
    about: access review | backup restore test | change approvals | vulnerability scan | log retention
    web: Tests - Vanta | Auditor requests - Google Sheets | Users - IAM Console | Vulnerability report · GitLab
    ticket: Remove stale deploy keys | Screenshots for CC8.1
    chat: compliance (Channel)
