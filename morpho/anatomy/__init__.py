"""The parts of a developed robot, in the form that engines, views and exports use."""
