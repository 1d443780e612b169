policy: verified-only
nodes:
- {id: initialiser, type: initialiser}
- {id: investigate, type: investigate}
- {id: review, type: review}
- {id: plan, type: plan}
- {id: design, type: design}
- {id: create, type: create}
- {id: evaluate, type: evaluate}
- {id: materialize, type: materialize}
edges:
- {from: initialiser, to: investigate}
- {from: investigate, to: review}
- {from: review, to: plan}
- {from: plan, to: design}
- {from: design, to: create}
- {from: create, to: evaluate}
- {from: evaluate, to: materialize}
- {from: review, to: investigate, kind: reject}
