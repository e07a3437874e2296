version: 1
updates: 60
curricula:
  dates: { types: [temporal] }
  everything: {}
  ten questions: { from: [conversations], size: 10 }
