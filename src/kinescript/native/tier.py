from kinescript.runtime.program import PlainLoop


class NativeTier:
    def __init__(self, run, enabled):
        self.run = run

    def bind(self, program):
        return program.bind(self.run, PlainLoop)

    def end_frame(self):
        pass
