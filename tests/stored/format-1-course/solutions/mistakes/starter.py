@mistake("overall-mean", "One mean is taken over the whole table.", "Give `mean` an `axis`.", near="mean")
def center(x):
    return x - x.mean()
