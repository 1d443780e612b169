policy: open
nodes:
- {id: initialiser, type: initialiser}
- {id: investigate, type: investigate, web: true}
- {id: doc, type: doc}
- {id: evaluate, type: evaluate}
edges:
- {from: initialiser, to: investigate}
- {from: investigate, to: doc}
- {from: doc, to: evaluate}
