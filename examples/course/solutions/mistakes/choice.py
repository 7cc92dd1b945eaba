@mistake("wrong-choice")
diagnosis = "a"
