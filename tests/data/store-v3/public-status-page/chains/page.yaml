policy: verified-only
nodes:
- id: initialiser
  type: initialiser
  request: A static status page that lists our services and how to reach support
  facts:
  - Support answers within one hour on weekdays
  workspace: /srv/sample/workspace
- id: investigate
  type: investigate
- id: review
  type: review
- id: plan
  type: plan
- id: design
  type: design
- id: create
  type: create
- id: evaluate
  type: evaluate
- id: materialize
  type: materialize
- id: context
  type: context
  title: Tone
  text: Plain and calm. Never blame a provider.
edges:
- from: initialiser
  to: investigate
  kind: flow
- from: investigate
  to: review
  kind: flow
- from: review
  to: plan
  kind: flow
- from: plan
  to: design
  kind: flow
- from: design
  to: create
  kind: flow
- from: create
  to: evaluate
  kind: flow
- from: evaluate
  to: materialize
  kind: flow
- from: review
  to: investigate
  kind: reject
- from: context
  to: design
  kind: midput
