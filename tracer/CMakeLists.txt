# The installable libmicrotracer, shared and static.
