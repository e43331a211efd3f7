"""Edits that went around review: noticing them, and keeping or reverting them.

They are worked out anew at each look, so it does not matter what git did in between.

1. `delta` reduces a file to facts, and a change to the facts that it altered.
2. `timeline` reads each commit since the first look once, as `steps`, and notes whether it was local or fetched. The
   work tree is the last step.
3. `approvals` gives the deltas of the ledger's writes and keeps.
4. `judging` holds the rule that says which facts are unreviewed.
5. `reviewed` builds the file without those facts. Its differences from the real one are the edits.
6. `arrivals` names the files whose edits raise no cards, such as installed skills. `installs` lists those instead.
7. `pairing` marks the edits that make one of the `moves`, and adds the `move_ends` that raise no edit.

`tracking.look` runs all this, and `settling` carries out a decision.
"""
