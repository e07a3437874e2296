version: 1
updates: 2
curricula:
  facts: { from: [conversations-1], types: [fact], size: 1 }
