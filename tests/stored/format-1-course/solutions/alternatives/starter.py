def center(table):
    return table - table.sum(axis=0) / len(table)
