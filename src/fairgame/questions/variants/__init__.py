"""Which conclusions change under each variant?"""
