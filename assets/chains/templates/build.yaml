policy: open
nodes:
- {id: initialiser, type: initialiser}
- {id: investigate, type: investigate}
- {id: plan, type: plan}
- {id: design, type: design}
- {id: create, type: create}
- {id: evaluate, type: evaluate}
- {id: materialize, type: materialize}
edges:
- {from: initialiser, to: investigate}
- {from: investigate, to: plan}
- {from: plan, to: design}
- {from: design, to: create}
- {from: create, to: evaluate}
- {from: evaluate, to: materialize}
