"""The paper's tables: the runs behind them, their results, and the page drawn from those."""
